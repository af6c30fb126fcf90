"""Work that is due: a `Job` row is claimed and run (`running`), woken (`waking`) and found again (`sweeper`).

To add a kind of job, derive its model from `Job`, write its `JobKind` and list that in `settings.JOB_KINDS`.
"""
