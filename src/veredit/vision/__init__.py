"""Finding, masking and painting out human hands."""
