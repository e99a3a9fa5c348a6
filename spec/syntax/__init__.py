"""Terms in writing: the lexer and parser, text, LaTeX and SymPy."""
