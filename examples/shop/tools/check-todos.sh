#!/bin/sh
# Fails if the code holds a TODO.
! grep -Hn TODO cart.py
