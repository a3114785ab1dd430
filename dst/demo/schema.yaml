# The demo's schema, and an example to copy: docs/schema.md explains each key.
slots:
  hotel-name:
    description: name of the hotel
    values: [the old mill, harbour view, maple lodge, kingfisher inn, the regency, larch house, hotel miramar,
             the lantern, bramley court, station arms, the grand pavilion, willow bank, ashdown manor, the fox and anchor]
  hotel-area: &area
    description: part of town of the hotel
    values: [centre, north, south, east, west]
    closed: true
    aliases: {centre: [center, city centre]}
  hotel-pricerange: &price
    description: price range of the hotel
    values: [cheap, moderate, expensive]
    closed: true
  hotel-parking:
    description: whether the hotel has parking
    values: [yes, no]
    closed: true
  hotel-book day: &day
    description: first day of the hotel stay
    values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
    closed: true
    questions: ["Which day do you check in?"]
    phrasings: ["from {value}", "starting {value}", "We check in on {value}."]
  hotel-book people: &people
    description: number of hotel guests
    type: integer
    values: [1, 2, 3, 4, 5, 6, 7, 8]
  hotel-book stay:
    <<: *people
    description: number of nights at the hotel

  restaurant-name:
    description: name of the restaurant
    values: [the copper pot, casa lucia, jade garden, saffron house, olive and thyme, the blue plate, chez margot,
             ember grill, little lisbon, the hungry heron, bamboo kitchen, el farolito, pepper tree, noodle republic]
  restaurant-food:
    description: cuisine of the restaurant
    values: [italian, chinese, indian, thai, french, mexican, japanese, british, greek, spanish, turkish, korean,
             vietnamese, seafood, lebanese, vegetarian, portuguese, modern european, moroccan, caribbean]
  restaurant-area: {<<: *area, description: part of town of the restaurant}
  restaurant-pricerange: {<<: *price, description: price range of the restaurant}
  restaurant-book day: {<<: *day, description: day of the table booking, questions: [], phrasings: []}
  restaurant-book people: {<<: *people, description: number of diners}
  restaurant-book time:
    description: time of the table booking
    type: time
    values: ["11:00", "22:00"]

  train-departure: &station
    description: where the train leaves from
    values: [cambridge, norwich, leicester, ely, peterborough, york, oxford, stevenage, bristol, kings lynn, leeds,
             stansted airport, brighton, london kings cross, manchester, glasgow, birmingham new street, bath]
  train-destination: {<<: *station, description: where the train goes to}
  train-day: {<<: *day, description: day of the train journey, questions: [], phrasings: ["We travel on {value}."]}
  train-leaveat: &train_time
    description: earliest departure time of the train
    type: time
    values: ["06:00", "22:00"]
  train-arriveby: {<<: *train_time, description: latest arrival time of the train}
  train-book people: {<<: *people, description: number of train tickets}
