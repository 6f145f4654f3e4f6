"""Results that are kept between runs and can always be made again."""
