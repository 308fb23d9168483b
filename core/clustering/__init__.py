"""Clustering methods, automatic settings, quality and representative routes."""
