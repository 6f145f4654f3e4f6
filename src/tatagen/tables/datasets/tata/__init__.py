"""TaTA's rows, and all that only they need: they were transcribed from charts, through spreadsheets."""
