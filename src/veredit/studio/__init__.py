"""The review studio's workflow, over SQLite. `veredit.review` puts it on the web."""
