"""What an LMS calls, and the pages that follow a launch."""
