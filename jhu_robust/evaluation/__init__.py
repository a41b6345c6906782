"""Translating validation and test sets, scoring them, and choosing a system."""
