"""Stage 2: bringing photos in, flagging the doubtful ones, and keeping or swapping each."""
