"""Seeded generators that write real raw formats with planted effects."""
