"""The leaderboard: finding the teams, scoring them in parallel, and ranking them."""
