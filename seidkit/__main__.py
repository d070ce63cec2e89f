from seidkit.cli import main

main(prog_name="seidkit")
