"""What the user can say about faces and people. Each function writes through a journal `Edit`."""
