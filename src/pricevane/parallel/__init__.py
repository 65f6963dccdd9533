"""Running work on several cores: one map function, and compiled kernels that release the interpreter lock."""
