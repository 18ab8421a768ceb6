"""The policy kernel: who gets which arm, along the hull of their costs, and what that brings."""
