"""gzip and zip, which are unpacked before a format is chosen. Others use `unpacking` and `members.data_files`."""
