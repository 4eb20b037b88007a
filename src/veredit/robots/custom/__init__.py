"""Hands from users' own URDF files: deriving their profiles, and keeping them."""
