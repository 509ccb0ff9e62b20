"""Chooses the questions of `sdp label`, and takes the answers."""
