"""Messenger adapters. They only turn updates into messages and send replies."""
