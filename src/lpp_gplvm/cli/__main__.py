from lpp_gplvm.cli.main import main

raise SystemExit(main())
