"""What people look at: report.html and its pictures."""
