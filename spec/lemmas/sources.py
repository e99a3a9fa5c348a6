"""How the claims name their sources."""

BLUEPRINT = "blueprint"
NOTE = "note"
CREDITS = {
    BLUEPRINT: "Lemmas 53-55 of a machine-generated blueprint (Auto-Blueprint, github.com/rafaelcastrorc/formalizer, "
    "commit 9cee2db) of Appendix D of Alman and Yu, Fundamental Limitations on Subquadratic Alternatives to "
    "Transformers, ICLR 2025, arXiv:2410.04271. The blueprint has not been compared with the paper, so no error "
    "is charged to its authors. Later revisions of the blueprint add a gap too.",
    NOTE: "Transformers are universal in-context function approximators, far.in.net/universal-icl, December 2024. "
    "It condenses section 2 of Ma, Xu and Cai, Vocabulary In-Context Learning in Transformers: Benefits of "
    "Positional Encoding, NeurIPS 2025, arXiv:2511.06376, whose proof has the extra token that repairs the note's. "
    "The claims follow a saved copy of the note, and the page may have changed since.",
    "Leshno et al.": "Leshno, Lin, Pinkus and Schocken, Neural Networks 6(6), 1993, "
    "doi:10.1016/S0893-6080(05)80131-5. It is cited, not proved.",
}
