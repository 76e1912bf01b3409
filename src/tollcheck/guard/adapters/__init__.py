"""Joins the guard to each way of paying."""
