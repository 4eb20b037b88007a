"""A small network that sets white-box colour filters, after Ke et al., *Harmonizer* (2022)."""
