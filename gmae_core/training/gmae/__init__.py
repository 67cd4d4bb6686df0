"""G-MAE: the GMST encoder, its masked pre-training, and fine-tuning."""
