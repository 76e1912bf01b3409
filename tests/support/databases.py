"""Throwaway databases."""
