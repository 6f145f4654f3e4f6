"""StATA (Gehrmann et al., 2022): a T5 model fine-tuned to predict the human label of a description."""
