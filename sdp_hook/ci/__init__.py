"""Running inside GitHub Actions and GitLab CI."""
