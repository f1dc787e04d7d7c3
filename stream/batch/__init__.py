"""Many files, each a `Job`, on worker processes or on a Dask cluster.

`inputs` finds the files, `task` does one of them, `receipts` remember what is finished, and
`processes` or `cluster` hands the tasks out.
"""
