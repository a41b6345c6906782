"""The part of a training that all engines share. It loads only in the child process."""
