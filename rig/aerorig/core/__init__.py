"""What every part needs: names, errors, seeds, settings, users' files and the scheduler."""
