"""Pictures, videos, labelled data sets and result files."""
