"""The verifier: principles, evidence and judges."""
