"""What each kind of process would change, as the `ChangePlan` that Compare takes."""
