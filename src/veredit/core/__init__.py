"""Records, the run folder, picture and video files, assets and errors."""
