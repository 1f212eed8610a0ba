"""A lossless context engine for the DeepSeek Harness coding agent."""
