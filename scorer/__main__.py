from scorer.cli import main

main(prog_name="score-submission")
