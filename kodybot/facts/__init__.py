"""The facts in a product text, and what its sources say to them. Rules only, no model."""
