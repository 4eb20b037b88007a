"""One module for each part of the studio. `app` includes the `router` of each."""
