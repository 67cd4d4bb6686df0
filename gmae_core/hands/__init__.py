"""Palm detection, landmarks and tracking."""
