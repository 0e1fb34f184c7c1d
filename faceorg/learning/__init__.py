"""How policies are made: simulated albums, and learning from them."""
