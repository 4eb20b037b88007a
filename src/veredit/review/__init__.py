"""The review studio on the web. It only wraps `veredit.studio` and `veredit.api`."""
