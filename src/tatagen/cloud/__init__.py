"""Cloud TPUs, reached through `gcloud`: getting one, setting its workers up, and seeing a job through."""
