"""What batches and bakes are made of: seeds as text, files as bytes, and a ledger of finished work."""
