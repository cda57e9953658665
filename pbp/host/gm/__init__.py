"""What a GM can see and do. The console and the command line reach a campaign through this."""
