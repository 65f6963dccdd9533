"""The report page. It computes nothing that a command cannot also give."""
