"""Work in bulk: batches of caves and bakes of endless worlds, which run anywhere and go on after a stop."""
