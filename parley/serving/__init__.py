"""The processes that `parley serve` runs: web workers, the job worker and the sandbox."""
