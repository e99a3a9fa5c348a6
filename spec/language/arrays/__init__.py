"""Arrays of any rank, and their operations as NumPy defines them. `Vec` is what users see of them."""
