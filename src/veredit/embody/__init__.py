"""The HandEdit pipeline: human hands become a robot's. `docs/embody.md` describes each stage."""
