"""One recording, as a page on which to label it.

One process reads the recording once, into a `store` on disk. The page, the model and teaching all
take their frames from there, so memory stays small and a video goes through the pose network once.
"""
