"""Human evaluation: blind rating pages, the files that come back, and what those show."""
