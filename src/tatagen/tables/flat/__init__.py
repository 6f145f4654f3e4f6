"""Files with a row for each observation or event: the roles of their columns, selection and summaries."""
