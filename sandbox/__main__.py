from sandbox.app import create_app
from sandbox.process import main

main(create_app())
