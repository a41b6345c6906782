from jhu_robust.cli.main import main

main()
